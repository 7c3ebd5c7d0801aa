// Lets a kernel with long and varied loops keep a GPU's neighbouring threads on the same instructions.
#pragma once

namespace twintrack {

/// An executor's `Lockstep` synchronises the items that construct one at the same time, such as the threads of a GPU's
/// warp. All of them must then make the same calls on it, in the same order. It affects only the speed. This version
/// does nothing, and serves items that run independently.
struct NoLockstep {
  /// Returns whether the condition holds for any of the synchronised items.
  bool any(bool holds) const { return holds; }
  /// Waits until all the synchronised items have reached this point.
  void wait() const {}
};

}  // namespace twintrack
