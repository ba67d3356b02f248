import os
import shutil

import pytest


def installed(name):
    """The path of a program that a test needs. Only outside CI may it be missing."""
    if path := shutil.which(name):
        return path
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
