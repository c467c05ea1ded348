"""PyTorch is dropped from each kind of requirement, and from nothing else."""

import pytest


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("setup(install_requires=['torch>=1', 'a'])", "setup(install_requires=['a'])"),
        ("setup(install_requires=['a', ('Torch')])", "setup(install_requires=['a'])"),
        ("setup(setup_requires=['torch', 'torch[x]'])", "setup(setup_requires=[])"),
        ("setup(install_requires=('torch', 'a'))", "setup(install_requires=('a',))"),
        ("setup(install_requires=('torch',))", "setup(install_requires=())"),
        ("setup(install_requires={'torch'})", "setup(install_requires=set())"),
        (
            "setup(install_requires=[\n  'a',\n  f'torch=={v}',\n  'torch',  # why\n])",
            "setup(install_requires=[\n  'a',\n  # why\n])",
        ),
        ("setup(extras_require={'torch': ['torch']})", "setup(extras_require={'torch': []})"),
        (
            "r = ['torch']\nr += ['torch<3']\nr.append('torch')\nsetup(install_requires=r + x)",
            "r = []\nr += []\npass\nsetup(install_requires=r + x)",
        ),
        (
            "def f():\n  r = ['torch']\n  return r\nr = ['torch']\nsetup(install_requires=f())",
            "def f():\n  r = []\n  return r\nr = ['torch']\nsetup(install_requires=f())",
        ),
        (
            "e = {}\ne['a'] = ['torch']\nsetup(**{'extras_require': e})",
            "e = {}\ne['a'] = []\nsetup(**{'extras_require': e})",
        ),
        ("k['install_requires'] = ['torch']", "k['install_requires'] = []"),
        (
            "setup(install_requires=[r for r in ['torch'] if r not in ['torch']])",
            "setup(install_requires=[r for r in [] if r not in ['torch']])",
        ),
    ],
)
def test_in_the_script(convert_files, before, after):
    response = convert_files({"setup.py": before})
    assert response.text() == after
    assert {finding.status for finding in response.findings} == {"caveat"}
    assert response.runtime == []


def test_other_strings_stay(convert_files):
    script = "setup(keywords=['torch'], install_requires=['torchsort', 'torch-scatter', 'a torch'])"
    response = convert_files({"setup.py": script})
    assert (response.changed, response.findings) == ({}, [])


@pytest.mark.parametrize(
    "script",
    [
        "pin = 'torch==2'\nsetup(install_requires=[pin])",
        "setup(install_requires=['torch==' + version])",
        "setup(install_requires=['torch=={}'.format(version)])",
        "setup(install_requires='''a\ntorch''')",
        "setup(install_requires=['torch'\n, 'a'])",
    ],
)
def test_one_that_cannot_be_dropped_is_reported(convert_files, script):
    assert convert_files({"setup.py": script}).apis("unsupported") == ["torch requirement"]


def test_in_the_files_that_the_script_reads(convert_files):
    response = convert_files(
        {
            "setup.py": "read('requirements.txt'); read(join('requirements', 'build.txt'))",
            "requirements.txt": b"# caf\xe9\r\n-r requirements-base.txt\r\ntorch>=1.5  # x\r\na",
            "requirements-base.txt": "torch==2 \\\n  --hash=sha256:0\ntorchsort\ntorch",
            "requirements/build.txt": "torch ; python_version > '3'\n",
            "requirements/docs.txt": "torch\n",
            "docs/requirements.txt": "torch\n",
        }
    )
    assert response.changed == {
        "requirements.txt": b"# caf\xe9\r\n-r requirements-base.txt\r\na",
        "requirements-base.txt": b"torchsort\n",
        "requirements/build.txt": b"",
    }
    assert len(response.apis("caveat")) == 4


def test_in_pyproject(convert_files):
    before = """[build-system]
requires = ['setuptools', 'torch>=1.5', "ninja"]  # not 'torch'
[project]
keywords = ["torch", "sort"]
dependencies = [
    "numpy",
    "torch"
]
optional-dependencies.torch = ["torch"]
"""
    after = """[build-system]
requires = ['setuptools', "ninja"]  # not 'torch'
[project]
keywords = ["torch", "sort"]
dependencies = [
    "numpy",
]
optional-dependencies.torch = []
"""
    response = convert_files({"setup.py": "", "pyproject.toml": before})
    assert response.text("pyproject.toml") == after
    assert [finding.line for finding in response.findings] == [2, 7, 9]


@pytest.mark.parametrize(
    ("settings", "status"),
    [("[project\n", "unanalysed"), ("project.dependencies = ['''torch''']", "unsupported")],
)
def test_a_pyproject_that_cannot_be_edited_is_reported(convert_files, settings, status):
    response = convert_files({"setup.py": "", "pyproject.toml": settings})
    assert response.changed == {}
    assert [finding.status for finding in response.findings] == [status]


def test_in_a_setup_cfg_that_is_indented(convert_files):
    kept = "[options]\n  Install-Requires =\n    numpy>=1\n"
    response = convert_files({"setup.py": "", "setup.cfg": f"{kept}    torch>=1\n  torch = 1\n"})
    assert response.text("setup.cfg") == f"{kept}  torch = 1\n"


def test_in_setup_cfg(convert_files):
    before = (
        "[metadata]\nkeywords = torch\n[options]\nsetup_requires = torch\n"
        "install_requires =\n  torch>=1\n  numpy\ntests_require = a; torch\n"
        "[options.extras_require]\ngpu =\n\ttorch\n"
    )
    after = (
        "[metadata]\nkeywords = torch\n[options]\nsetup_requires = \n"
        "install_requires =\n  numpy\ntests_require = a; torch\n"
        "[options.extras_require]\ngpu =\n"
    )
    response = convert_files({"setup.py": "", "setup.cfg": before})
    assert response.text("setup.cfg") == after
    assert len(response.apis("unsupported")) == 1
