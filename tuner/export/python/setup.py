"""Builds the C library with CMake, and puts it into the package."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

HERE = Path(__file__).resolve().parent
(PACKAGE,) = (file.parent.name for file in HERE.glob("gtune_*/py.typed"))


class BuildWithCMake(build_ext):
    def get_ext_filename(self, fullname: str) -> str:
        """ctypes loads the library, so its name has no Python version."""
        return os.path.join(*fullname.split(".")) + ".so"

    def build_extension(self, ext: Extension) -> None:
        build = Path(self.build_temp).resolve()
        # The options of an earlier installation must not carry over.
        (build / "CMakeCache.txt").unlink(missing_ok=True)
        options = shlex.split(os.environ.get("CMAKE_ARGS", ""))
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", str(len(os.sched_getaffinity(0))))
        subprocess.run(
            ["cmake", "-S", HERE / "library", "-B", build, "-DGTUNE_TOOL=OFF", *options], check=True
        )
        subprocess.run(["cmake", "--build", build, "--target", PACKAGE, "--parallel", jobs], check=True)
        target = Path(self.get_ext_fullpath(ext.name))
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(build / f"lib{PACKAGE}.so", target)


setup(
    packages=[PACKAGE],
    package_data={PACKAGE: ["py.typed"]},
    ext_modules=[Extension(f"{PACKAGE}.lib{PACKAGE}", sources=[])],
    cmdclass={"build_ext": BuildWithCMake},
)
