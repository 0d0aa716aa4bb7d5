import subprocess
import sys

import pytest

from onceward.adapters.providers.resolving import resolve_model
from onceward.core.conversation.inference import ModelBusy, ModelRefused
from tests.providers.asking import Heard, ask, start
from tests.support.provider import KEY, MODELS, Refusal

# Pydantic AI is imported inside the tests, so that collecting the suite stays quick.


def test_a_name_resolves_once_and_a_model_of_ours_is_itself(model):
    assert resolve_model(model.name) is model
    assert resolve_model(model) is model


@pytest.mark.parametrize("given", ["nobody:model", "no-provider", "", 7])
def test_an_unknown_model_is_refused(given):
    with pytest.raises(ModelRefused, match=r"cannot be used|not int"):
        resolve_model(given)


def test_a_missing_key_names_its_variable(provider, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    with pytest.raises(ModelRefused, match="ANTHROPIC_API_KEY"):
        resolve_model("anthropic:claude-haiku-4-5")


def test_a_fleet_of_scripted_models_imports_no_sdk():
    code = """if True:
        import sys
        import onceward.adapters.mcp.server
        from onceward.adapters.providers.resolving import resolve_model
        from onceward.testing.scripted import ScriptedModel
        resolve_model(ScriptedModel(["hi"]))
        print({"pydantic_ai", "openai", "anthropic", "mcp"} & set(sys.modules))
    """
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_a_users_own_client_is_not_retried_and_not_changed(provider):
    from openai import AsyncOpenAI
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    url = provider.url.replace("//", "//me:secret@") + "/v1"
    client = AsyncOpenAI(base_url=url, api_key=KEY, max_retries=5)
    own = OpenAIChatModel(
        "gpt-4o", provider=OpenAIProvider(openai_client=client), settings={"temperature": 0.5}
    )
    provider.script(Refusal(503), "Hi")
    assert isinstance(start(resolve_model(own)).exception(60), ModelBusy)
    assert [request.body["temperature"] for request in provider.requests] == [0.5]
    assert client.max_retries == 5
    assert "secret" not in repr(ask(resolve_model(own)))


def test_a_fallback_model_is_busy_if_any_of_its_models_is(provider):
    from pydantic_ai.models.fallback import FallbackModel

    model = resolve_model(FallbackModel(MODELS["chat"], MODELS["anthropic"]))
    provider.script(Refusal(401), Refusal(529), Refusal(503), "From the second.")
    assert isinstance(start(model).exception(60), ModelBusy)
    assert ask(model).message.text == "From the second."
    assert [request.protocol for request in provider.requests] == ["chat", "anthropic"] * 2


def test_models_that_cannot_stream_still_answer():
    from pydantic_ai.messages import ModelResponse, TextPart
    from pydantic_ai.models import Model
    from pydantic_ai.models.function import FunctionModel

    class Plain(Model):
        model_name = "plain"
        system = "mine"

        async def request(self, *_):
            return ModelResponse([TextPart("Be brief.")])

    echo = FunctionModel(lambda _, info: ModelResponse([TextPart(info.instructions)]))
    for own in (Plain(), echo):
        heard = Heard()
        assert ask(resolve_model(own), heard=heard).message.text == "Be brief."
        assert heard.deltas == ["Be brief."]


def test_pydantic_ais_test_model_calls_the_tools():
    from pydantic_ai.models.test import TestModel

    assert [call.tool for call in ask(resolve_model(TestModel())).message.calls] == ["refund"]
