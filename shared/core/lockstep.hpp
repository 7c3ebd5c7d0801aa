// Lets a kernel with long and varied loops keep a GPU's neighbouring threads on the same instructions.
#pragma once

namespace twintrack {

/// An executor's `Lockstep` joins the items that make one at the same time. Each of them must then make the same calls
/// of it, in the same order. It changes only the speed. This one is for items that run by themselves.
struct NoLockstep {
  /// Whether it holds for any of the items.
  bool any(bool holds) const { return holds; }
  /// Until all the items have come here.
  void wait() const {}
};

}  // namespace twintrack
