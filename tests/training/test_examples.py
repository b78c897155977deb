from collections import defaultdict

from training import examples
from training.data import Data


def test_nothing_made_from_a_test_domain_is_for_training(shared_data):
    data = Data(shared_data)
    made = examples.domains(data) + examples.chains(data) + examples.fragments(data)
    roles = {e.role for e in made if any(part.domain.role == "test" for part in e.parts)}
    assert roles == {"test"}

    splits = defaultdict(set)
    for domain in data.domains.values():
        splits[domain.superfamily].add(domain.split)
    assert {len(found) for found in splits.values() if "test-superfamily" in found} == {1}
