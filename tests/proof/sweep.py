"""The crash sweep, as any feature joins it:

def test_a_thing_survives_every_crash(module_database_url):
    def scenario(harness):
        assert harness.run("lead", "go").text == "done"

    sweep([lead, helper], scenario, module_database_url)
"""

from onceward.testing import crash_test


def sweep(agents, scenario, database_url, *, holds=False, **options):
    """Fail unless every fault is survived. The options are those of `crash_test`.

    With `holds`, a run may need the operator.
    """
    __tracebackhide__ = True
    report = crash_test(agents, scenario, database_url=database_url, **options)
    assert report.faults
    assert report.safe if holds else report.ok, report
    return report
