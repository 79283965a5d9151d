"""The tests' own checkers must be able to say no."""

from support.proofs import refutes, satisfies

SQUARE = "p cnf 2 4\n1 2 0\n1 -2 0\n-1 2 0\n-1 -2 0\n"


def test_proofs():
    assert refutes(b"1 0\n0\n", SQUARE) and refutes(b"a\x02\x00a\x00", SQUARE)
    assert not refutes(b"0\n", SQUARE)
    assert not refutes(b"d 1 2 0\n1 0\n0\n", SQUARE)


def test_models():
    assert satisfies("v 1 -2 0", "1 2 0\n-2 0\n")
    assert not satisfies("v 1 2 0", "1 2 0\n-2 0\n")
    assert not satisfies("v 1 -1 2 -2 0", SQUARE)
