"""Settings that every test folder shares."""

import pytest

pytest.register_assert_rewrite("support")
