"""Has a model name the topics. It is shown their public words and never a prompt, so it has no secret to repeat."""

from collections.abc import Sequence

from babel import Locale

from arena.exchange.public import public_view
from arena.judging.batch import Advance, Batch
from arena.models.entrant import Entrant
from arena.store import Store
from arena.store.logs import Filters
from arena.store.topics import Topic
from ranking.toolkit import Language, is_showable
from serving.toolkit import Ending

_QUESTION = (
    "These words are typical of a group of questions that people asked: {words}.\n\n"
    "Give the group's subject a title of one to four words, in {language}. Reply with the title alone."
)
_MOST_CHARS = 40
_MOST_WORDS = 5
_OF_A_SENTENCE = frozenset(':"“”!?')  # which a model has written about the title
_DECORATION = " \t\"'“”«»*#`_."


def untitled(store: Store, namer: Entrant) -> list[Topic]:
    """The public topics that this model has not named."""
    return [topic for topic in store.topics.all() if topic.words and topic.titled_by != namer.name]


async def give_titles(
    store: Store, topics: Sequence[Topic], namer: Entrant, language: Language, batch: Batch, advance: Advance
) -> None:
    """A topic for which the model gives nothing fit to be a name is left as it was."""
    with store.logs.reading(Filters()) as reader:
        view = public_view(reader)
    language_name = Locale.parse(language.code.replace("-", "_")).english_name

    async def give_title(topic: Topic) -> None:
        await batch.check_budget(namer.name)
        question = _QUESTION.format(words=", ".join(topic.words), language=language_name)
        reply = await batch.pool.reply(namer.name, namer.opening(question), namer.sampling)
        title = reply.text.strip().removeprefix("Title:").strip(_DECORATION)
        if reply.ending is Ending.STOP and _is_a_title(title) and not view.gives_away(title, [namer.name]):
            await store.write(store.topics.title, topic, title, namer.name)

    await batch.for_each(topics, give_title, advance, needs=namer.name)


def _is_a_title(text: str) -> bool:
    is_short = len(text) <= _MOST_CHARS and len(text.split()) <= _MOST_WORDS
    return is_short and is_showable(text) and _OF_A_SENTENCE.isdisjoint(text)
