"""The tables of a config, with their defaults and the rules between their keys."""

from collections import Counter
from collections.abc import Collection
from typing import Annotated, ClassVar, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    model_validator,
)

from arena.config.categories import Categories
from arena.config.page_values import LogoFile, NoticeText, PageLanguage
from arena.config.values import (
    ONE_OR_SEVERAL,
    BaseUrl,
    ConfigPath,
    Count,
    Dollars,
    Engine,
    Example,
    ExtraBody,
    Label,
    ModelName,
    Network,
    OptionalField,
    Price,
    Rate,
    Seconds,
    Tag,
    Temperature,
    TopP,
    Variable,
)
from ranking.toolkit import ENGLISH, FEWEST_VOTERS_OF_A_TOPIC, marked
from serving.toolkit import SAMPLING_FIELDS, PoolLimits, Sampling

_USUAL_TAGS = (
    marked("Accuracy"),
    marked("Completeness"),
    marked("Clarity"),
    marked("Length"),
    marked("Following the request"),
)
_MOST_EXAMPLES = 12
_MOST_TOPIC_VOTERS = 100  # a topic is found in a sample, of which it may be a small part
_MOST_TAGS = 9  # each has a digit as its key
_KEYS_OF_ANSWERS = {"name", "answers", "role", "model", "provider", "family", "licence", "private", "aliases", "price"}
_ENGINE_KEYS = {"engine_args", "replicas"}
_VLLM_KEYS = {"gpus", "gpu_memory", "tensor_parallel", "data_parallel", "ray"}


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


class SamplingDefaults(Table):
    temperature: Temperature = 0.7
    top_p: TopP = 1.0
    max_tokens: Count = 1024


class Limits(Table):
    prompt_chars: Annotated[int, Field(ge=1, le=1_000_000)] = 32_000
    turns: Count = 20
    private_variants: Annotated[int, Field(ge=0)] = 3
    battles: Count = 400
    voter_rate: Rate = "20/minute; 300/hour"
    address_rate: Rate = "600/minute; 10000/hour"
    repeats: Count = 5
    reading_speed: Annotated[float, Field(ge=0)] = 400
    drain_seconds: Annotated[float, Field(ge=0)] = 20


class PoolSettings(Table):
    max_requests: Count = PoolLimits.max_requests
    first_token_seconds: Seconds = PoolLimits.first_token_seconds
    stall_seconds: Seconds = PoolLimits.stall_seconds
    probe_seconds: Seconds = PoolLimits.probe_seconds


class Access(Table):
    trusted_proxies: Annotated[list[Network], ONE_OR_SEVERAL] = []
    sign_in_header: Annotated[str, Field(pattern=r"^[A-Za-z0-9-]+$")] | None = None
    record_networks: bool = True

    @model_validator(mode="after")
    def _sign_in_has_a_proxy(self) -> Self:
        if self.sign_in_header and not self.trusted_proxies:
            raise ValueError("sign_in_header needs trusted_proxies, or anyone could send that header")
        return self


class PageSettings(Table):
    language: PageLanguage = Field(default_factory=lambda: ENGLISH)
    notice: NoticeText | None = None
    examples: Annotated[list[Example], Field(max_length=_MOST_EXAMPLES)] | None = None
    logo: LogoFile | None = None


class Caps(Table):
    """The most that may be spent, in US dollars."""

    day: Dollars | None = None
    month: Dollars | None = None

    @property
    def are_set(self) -> bool:
        return self.day is not None or self.month is not None


class BoardSettings(Table):
    publish_battles: bool = False


class LabelSettings(Table):
    background: bool = False
    topic_voters: Annotated[int, Field(ge=FEWEST_VOTERS_OF_A_TOPIC, le=_MOST_TOPIC_VOTERS)] = FEWEST_VOTERS_OF_A_TOPIC


class StudySettings(Table):
    prompts: ConfigPath
    votes_per_rater: Count | None = None


class Reasons(Table):
    tags: Annotated[list[Tag], Field(max_length=_MOST_TAGS)] = list(_USUAL_TAGS)

    @model_validator(mode="after")
    def _tags_differ(self) -> Self:
        if len({tag.casefold() for tag in self.tags}) < len(self.tags):
            raise ValueError("each tag can be given only once")
        return self


class ModelEntry(Table):
    name: ModelName
    url: Annotated[list[BaseUrl], ONE_OR_SEVERAL] = []
    engine: Engine | None = None
    answers: ConfigPath | None = None
    role: Literal["entrant", "guard", "judge"] = "entrant"
    engine_args: list[str] = []
    replicas: Annotated[int, Field(ge=1, le=64)] = 1
    gpus: list[Annotated[int, Field(ge=0)]] = []
    gpu_memory: TopP | None = None
    tensor_parallel: Count = 1
    data_parallel: Count = 1
    ray: bool = False
    model: Label | None = None
    api_key_env: Variable | None = None
    provider: Label | None = None
    family: Label | None = None
    licence: Label | None = None
    private: bool = False
    aliases: Annotated[list[Label], ONE_OR_SEVERAL] = []
    price: Price | None = None
    input_price: Price | None = None
    budget: Caps = Caps()
    system_prompt: str = ""
    temperature: Temperature | None = None
    top_p: TopP | None = None
    max_tokens: Count | None = None
    max_completion_tokens: Count | None = None
    omit: Annotated[list[OptionalField], ONE_OR_SEVERAL] = []
    extra_body: ExtraBody = {}

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if self.answers:
            server_keys = self.model_fields_set - _KEYS_OF_ANSWERS
            if server_keys:
                raise ValueError(f"{min(server_keys)} is for a server, and the answers of this model are ready-made")
        elif bool(self.url) == bool(self.engine):
            raise ValueError("give either a url or an engine" + (", not both" if self.url else ""))
        engine_keys = self.model_fields_set & _ENGINE_KEYS
        if engine_keys and self.url:
            raise ValueError(f"{min(engine_keys)} goes with an engine, not with a url")
        vllm_keys = self.model_fields_set & _VLLM_KEYS
        if vllm_keys and self.engine != "vllm":
            raise ValueError(f'{min(vllm_keys)} goes with engine = "vllm"')
        gpus_needed = self.replicas * self.tensor_parallel * self.data_parallel
        if self.gpus and (self.ray or len(self.gpus) != gpus_needed):
            raise ValueError("gpus must list replicas × tensor_parallel × data_parallel GPUs, and Ray picks its own")
        if self.engine and self.api_key_env:
            raise ValueError("api_key_env goes with a url, not with an engine")
        if self.private and not self.provider:
            raise ValueError("a private model needs a provider, so that its variants can be counted")
        return self

    @model_validator(mode="after")
    def _spending_has_a_price(self) -> Self:
        if self.input_price is not None and self.price is None:
            raise ValueError("input_price goes with a price, which is that of the output")
        if self.budget.are_set and not self.is_paid_for:
            raise ValueError("a budget needs a price above 0, or nothing would be counted")
        return self

    @property
    def is_paid_for(self) -> bool:
        return bool(self.price or self.input_price) and not self.answers

    @property
    def served_as(self) -> str:
        """The server's id for the model."""
        return self.model or self.name

    def sampling(self, defaults: SamplingDefaults) -> Sampling:
        """The settings that are sent. `omit` holds back a field wherever it was set."""
        if self.answers:
            return Sampling.from_fields({})
        own = self.model_dump(include=set(SAMPLING_FIELDS), exclude_none=True)
        settings = defaults.model_dump() | own | self.extra_body
        sent = {name: value for name, value in settings.items() if name not in self.omit}
        if "max_completion_tokens" in sent:
            sent.pop("max_tokens", None)
        return Sampling.from_fields(sent)


class Config(Table):
    stages_battles: ClassVar[bool] = True

    title: Label = "Pairwise Arena"
    sampling: SamplingDefaults = SamplingDefaults()
    pairing: Literal["informative", "uniform"] = "informative"
    limits: Limits = Limits()
    pool: PoolSettings = PoolSettings()
    access: Access = Access()
    page: PageSettings = PageSettings()
    budget: Caps = Caps()
    board: BoardSettings = BoardSettings()
    study: StudySettings | None = None
    reasons: Reasons = Reasons()
    categories: Categories = {}
    labels: LabelSettings = LabelSettings()
    models: list[ModelEntry] = []

    @model_validator(mode="after")
    def _can_stage_a_battle(self) -> Self:
        roles = Counter(entry.role for entry in self.models)
        if self.stages_battles and roles["entrant"] < 2:
            raise ValueError(f"a battle needs at least two models, and the [[models]] tables enter {roles['entrant']}")
        if roles["guard"] > 1:
            raise ValueError('only one model can have role = "guard"')
        for name, count in Counter(entry.name.casefold() for entry in self.models).items():
            if count > 1:
                raise ValueError(f'the name "{name}" is given to {count} models; each needs its own')
        return self

    @model_validator(mode="after")
    def _answers_have_prompts(self) -> Self:
        for entry in self.models:
            if entry.answers and (self.study is None or entry.role != "entrant"):
                raise ValueError(f'"{entry.name}" has answers, which are for an entrant of a [study] with prompts')
        return self

    @model_validator(mode="after")
    def _budget_has_prices(self) -> Self:
        unpriced = [entry.name for entry in self.models if entry.url and entry.price is None]
        if self.budget.are_set and unpriced:
            raise ValueError(f'[budget] cannot count "{unpriced[0]}", which has no price. If it is free, set price = 0')
        return self

    @property
    def tags(self) -> list[str]:
        """The reasons that a vote can carry. Ours are in the page's language."""
        if "tags" in self.reasons.model_fields_set:
            return self.reasons.tags
        return [self.page.language.translated(tag) for tag in self.reasons.tags]

    def with_entrants(self, names: Collection[str], helpers: Collection[str] = ("guard",)) -> Self:
        """Only these entrants, and the models whose role is among `helpers`."""
        kept = [entry for entry in self.models if entry.name in names or entry.role in helpers]
        return self.model_copy(update={"models": kept})


class ConfigForLabels(Config):
    """Whoever only labels an imported log has no entrants."""

    stages_battles = False
