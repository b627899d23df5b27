"""Only the list of packages, which lie in two places. All else is in pyproject.toml."""

from setuptools import find_packages, setup

setup(
    packages=[*find_packages("src"), "senseshift.conf", *(f"senseshift.conf.{name}" for name in find_packages("conf"))],
    package_dir={"senseshift": "src/senseshift", "senseshift.conf": "conf"},
)
