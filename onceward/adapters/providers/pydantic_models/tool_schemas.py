"""Fitting each tool's schema to a provider once. Pydantic AI would do it at every request."""

from dataclasses import replace

from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.tools import ToolDefinition

_MOST_TOOLS = 2048


def fit_once(model: Model) -> Model:
    """Only for a model that nobody else holds. A class with a way of its own is left alone."""
    if type(model).customize_request_parameters is not Model.customize_request_parameters:
        return model
    customize = model.customize_request_parameters
    known: dict[str, tuple[ToolDefinition, ToolDefinition]] = {}

    def fitted(tool: ToolDefinition) -> ToolDefinition:
        given, result = known.get(tool.name, (None, tool))
        # Equal schemas may differ in their order, which a provider's cache would notice.
        if not (
            given and given.parameters_json_schema is tool.parameters_json_schema and given == tool
        ):
            if len(known) >= _MOST_TOOLS:
                known.clear()
            (result,) = customize(ModelRequestParameters(function_tools=[tool])).function_tools
            known[tool.name] = (tool, result)
        return result

    def customize_once(model_request_parameters: ModelRequestParameters) -> ModelRequestParameters:
        rest = customize(replace(model_request_parameters, function_tools=[]))
        return replace(rest, function_tools=[*map(fitted, model_request_parameters.function_tools)])

    model.customize_request_parameters = customize_once  # type: ignore[method-assign]
    return model
