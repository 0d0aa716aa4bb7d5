"""What most engines do after a crash, to show that the checkers can fail."""

from onceward.tasks.engine import reconcile


def retry_blindly(replace=setattr):
    """Swap the recovery decision for running the interrupted call again."""

    def retry(driver, effect, call):
        if driver.draft.closing:
            return original(driver, effect, call)
        tool = driver.tool_for(call)
        return driver.calls.admit(effect, tool, tool.validate(call.arguments))

    original = reconcile._reconcile_call
    replace(reconcile, "_reconcile_call", retry)
