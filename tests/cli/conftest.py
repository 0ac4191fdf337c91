import pytest


@pytest.fixture
def stega(deploy):
    """Runs a command in a new installation, whose key is made in its data folder."""
    deployment = deploy(master_key=None)

    def run(*arguments, status=0, **options):
        result = deployment.run(*arguments, **options)
        result.errors = result.stderr.decode()
        assert result.returncode == status, result.errors
        assert "Traceback" not in result.errors and "Unexpected" not in result.errors
        return result

    run.deployment, run.folder = deployment, deployment.folder
    return run
