from setuptools import setup

setup(name="offered", py_modules=["check_operators"])
