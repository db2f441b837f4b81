from tests.strategies.catalogue.sweep import faults_of, on_half_of_the_catalogue


@on_half_of_the_catalogue(1)
def test_its_mapping_agrees_its_names_exist_and_its_options_vary(pair, op):
    assert faults_of(pair, op) == []
