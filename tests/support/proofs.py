"""Checkers for models and DRAT proofs that share no code with the product. Slow: for small formulas."""

from collections import defaultdict


def clauses_of(text):
    numbers = [int(word) for line in text.splitlines() if not line.startswith(("c", "p")) for word in line.split()]
    clauses, clause = [], []
    for number in numbers:
        if number:
            clause.append(number)
        else:
            clauses.append(clause)
            clause = []
    return clauses


def satisfies(output, text):
    model = {int(word) for line in output.splitlines() if line.startswith("v ") for word in line.split()[1:]}
    consistent = not any(literal and -literal in model for literal in model)
    return 0 in model and consistent and all(model.intersection(clause) for clause in clauses_of(text))


def _binary_steps(proof):
    position = 0
    while position < len(proof):
        end = proof.index(0, position)
        clause, number, shift = [], 0, 0
        for byte in proof[position + 1 : end]:
            number, shift = number | (byte & 127) << shift, shift + 7
            if byte < 128:
                clause.append(-(number >> 1) if number & 1 else number >> 1)
                number = shift = 0
        yield proof[position] == ord("d"), clause
        position = end + 1


def _text_steps(proof):
    for words in map(bytes.split, proof.splitlines()):
        if words and words[0] not in (b"c", b"s"):
            yield words[0] == b"d", [int(word) for word in words[:-1] if word != b"d"]


def refutes(proof, text):
    """Whether each lemma follows by unit propagation or is a resolution asymmetric tautology, up to a conflict."""
    live, containing = defaultdict(int), defaultdict(set)

    def add(clause):
        live[clause] += 1
        for literal in clause:
            containing[literal].add(clause)

    def propagates_to_conflict(false):
        true = {-literal for literal in false}
        queue = [clause for clause, copies in live.items() if copies]
        while queue:
            clause = queue.pop()
            if live[clause] and not true & clause:
                free = [literal for literal in clause if -literal not in true]
                if not free:
                    return True
                if len(free) == 1:
                    true.add(free[0])
                    queue += containing[-free[0]]
        return any(-literal in true for literal in true)

    for clause in clauses_of(text):
        add(frozenset(clause))
    for is_deletion, literals in (_binary_steps if 0 in proof else _text_steps)(proof):
        lemma = frozenset(literals)
        if is_deletion:
            live[lemma] = max(0, live[lemma] - (len(lemma) > 1))
        elif propagates_to_conflict(lemma) or (
            literals
            and all(
                propagates_to_conflict(lemma | other - {-literals[0]})
                for other in containing[-literals[0]]
                if live[other]
            )
        ):
            add(lemma)
        else:
            return False
    return propagates_to_conflict(())
