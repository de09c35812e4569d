"""Kits and shares against Trezor's SLIP-39 library, in both directions."""

import itertools

import pytest
from shamir_mnemonic import combine_mnemonics, generate_mnemonics


def words(path):
    lines = path.read_text().splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def seed_of(machine):
    machine.tacita("recovery", "kit", "--out", "kit.txt")
    return combine_mnemonics([" ".join(words(machine.work / "kit.txt"))])


def as_flags(machine, mnemonics):
    for number, mnemonic in enumerate(mnemonics):
        (machine.work / f"theirs-{number}").write_text(mnemonic + "\n")
    return [f"--share=theirs-{number}" for number in range(len(mnemonics))]


def test_trezor_reads_our_shares(machine):
    seed = seed_of(machine)
    assert len(seed) == 32
    machine.tacita("recovery", "shares", "--threshold", "3", "--count", "5", "--out", "shares")
    shares = [words(path) for path in sorted((machine.work / "shares").iterdir())]
    assert [len(lines) for lines in shares] == [1] * 5
    for three in itertools.combinations(shares, 3):
        assert combine_mnemonics([line for (line,) in three]) == seed


@pytest.mark.parametrize("extendable", [True, False])
def test_we_read_trezors_groups(machine, extendable):
    groups = [(1, 1), (2, 3), (3, 5)]
    alone, pair, trio = generate_mnemonics(2, groups, seed_of(machine), extendable=extendable)
    seal = ("recovery", "seal")
    machine.tacita(*seal, *as_flags(machine, alone + trio[:2]), status=2)
    ((strangers,),) = generate_mnemonics(1, [(1, 1)], bytes(32), extendable=extendable)
    machine.tacita(*seal, *as_flags(machine, [strangers]), status=1)
    assert "seed" in machine.tacita("status")

    assert "Erased" in machine.tacita(*seal, *as_flags(machine, trio[2:] + pair[1:]))
    assert "already" in machine.tacita(*seal, *as_flags(machine, pair + alone + trio[:1]))
