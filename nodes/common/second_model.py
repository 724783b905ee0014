"""Whether a run has a second model. A model is no witness for itself, on whatever server or adapter."""

from docjury.runtime.context import AgentContext


async def model_of(context: AgentContext, role: str) -> str:
    """The name under which a role's readings count as one reader's."""
    name = (await context.space.client.models())[role]
    return name.rpartition("+")[0] if context.space.profile.adapter_key(role) else name


async def second_model(context: AgentContext, first_role: str) -> str | None:
    """The model of the role `second_reader`, if it is another than that of `first_role`."""
    first, second = [await model_of(context, role) for role in (first_role, "second_reader")]
    return second if second != first else None
