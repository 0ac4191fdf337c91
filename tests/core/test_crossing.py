from stega_lab.measure.crossing import cross


def test_secrets_hidden_on_one_cpu_path_are_revealed_on_another(model):
    assert cross(model, 1) == 1
