"""The package for Spack 1.0 and later. Spack itself has not been run on it: see docs/building.md."""

from pathlib import Path

from spack.package import any_combination_of, depends_on, requires, variant, version, which
from spack_repo.builtin.build_systems.cmake import CMakePackage


class Twintrack(CMakePackage):
    """Charged-particle track reconstruction with the same bits on CPUs and GPUs."""

    # The checkout that holds this file.
    git = Path(__file__).resolve().parents[5].as_uri()

    version("main", branch="main")

    variant("mpi", default=True, description="Share a run among MPI ranks")
    variant("portable", default=False, description="Run on x86-64 processors without AVX2 and FMA")
    variant("cuda_arch", values=any_combination_of("70", "80", "90"), description="NVIDIA GPUs to build for")
    variant("amdgpu_target", values=any_combination_of("gfx90a", "gfx942"), description="AMD GPUs to build for")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("cmake@3.25:", type="build")
    depends_on("cli11", type="build")
    depends_on("eigen@3.4:", type="build")
    depends_on("nlohmann-json", type="build")
    depends_on("fmt@9:")
    depends_on("hdf5@1.10:")
    depends_on("tomlplusplus@3:")
    depends_on("xxhash@0.8:")
    depends_on("zlib-api")
    depends_on("mpi", when="+mpi")

    for _arch in ("70", "80", "90"):
        depends_on("cuda@12", type="build", when=f"cuda_arch={_arch}")
        requires("%cxx=llvm@19+libomptarget", when=f"cuda_arch={_arch}")
    for _arch in ("gfx90a", "gfx942"):
        depends_on("hsa-rocr-dev", type="run", when=f"amdgpu_target={_arch}")
        requires("%cxx=llvm@19+libomptarget", when=f"amdgpu_target={_arch}")

    def _chosen(self, name: str) -> list[str]:
        return [value for value in self.spec.variants[name].value if value != "none"]

    def cmake_args(self) -> list[str]:
        nvidia = [f"sm_{arch}" for arch in self._chosen("cuda_arch")]
        return [
            self.define("TWINTRACK_TESTS", False),
            self.define("TWINTRACK_BENCHMARKS", False),
            self.define_from_variant("TWINTRACK_MPI", "mpi"),
            self.define_from_variant("TWINTRACK_PORTABLE", "portable"),
            self.define("TWINTRACK_NVIDIA_ARCHITECTURES", nvidia),
            self.define("TWINTRACK_AMD_ARCHITECTURES", self._chosen("amdgpu_target")),
            self.define("TWINTRACK_CUDA_PATH", self.spec["cuda"].prefix if nvidia else ""),
        ]

    def test_selftest(self) -> None:
        """Check the arithmetic and the golden values of every method."""
        which(self.prefix.bin.twintrack, required=True)("selftest")
