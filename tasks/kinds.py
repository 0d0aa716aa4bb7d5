"""The one list of features, and so of the kinds of run. The engine is given it, and names none."""

from onceward.tasks.adopted.feature import ADOPTED
from onceward.tasks.delegates.feature import DELEGATES
from onceward.tasks.engine.feature import combined
from onceward.tasks.plans.feature import PLANS
from onceward.tasks.scripts.feature import SCRIPTS
from onceward.tasks.tickets.feature import TICKETS
from onceward.tasks.turns.feature import TURNS
from onceward.tasks.workflows.feature import WORKFLOWS

FEATURES = combined(
    TURNS,
    DELEGATES,
    PLANS,
    TICKETS,
    SCRIPTS,
    WORKFLOWS,
    ADOPTED,
)
