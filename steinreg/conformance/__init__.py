"""The conformance kit: the checks that every family, setting and bound should pass."""

from steinreg.conformance.findings import Finding
from steinreg.conformance.kit import assert_conforms, check

__all__ = ["Finding", "assert_conforms", "check"]
