"""The changes to a page that a request can ask for. Each gives the characters to select afterwards."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from wuti.collection.edit.boxes import Edit
from wuti.document.direction import Direction
from wuti.document.errors import CollectionError
from wuti.document.results import Role

Corners = tuple[float, float, float, float]
Words = Annotated[str, Field(max_length=1000)]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class _OfCharacters(Strict):
    characters: list[int] = Field(min_length=1)


class Draw(Strict):
    action: Literal["draw"]
    box: Corners

    def apply(self, edit: Edit, page: int) -> list[int]:
        return [edit.draw(page, self.box)]


class Move(_OfCharacters):
    action: Literal["move"]
    box: Corners

    def apply(self, edit: Edit, page: int) -> list[int]:
        edit.move(self.characters[0], self.box)
        return self.characters[:1]


class Reshape(_OfCharacters):
    """`gather` makes them a section of their own."""

    action: Literal["split", "merge", "delete", "gather"]

    def apply(self, edit: Edit, page: int) -> list[int]:
        match self.action:
            case "split":
                return [it for character in self.characters for it in (character, edit.split(character))]
            case "merge":
                return [edit.merge(self.characters)]
            case "delete":
                edit.delete(self.characters)
                return []
        edit.gather(self.characters)
        return self.characters


class Reorder(_OfCharacters):
    action: Literal["reorder"]
    position: int | None = None
    place_of: int | None = Field(None, description="The character whose place it takes, in place of a `position`.")

    def apply(self, edit: Edit, page: int) -> list[int]:
        if (position := edit.position_of(self.place_of) if self.place_of else self.position) is None:
            raise CollectionError("give a position, or the character whose place it takes")
        edit.reorder(self.characters[0], position)
        return self.characters[:1]


class Describe(_OfCharacters):
    """`text` gives each its character in turn, and an empty one clears them all."""

    action: Literal["describe"]
    text: str | None = None
    script: Words | None = None
    role: Role | None = None
    section: int | None = None

    def apply(self, edit: Edit, page: int) -> list[int]:
        if self.text is not None:
            edit.type_text(self.characters, self.text)
        for character in self.characters if self.script is not None else ():
            edit.set_character(character, script=self.script)
        if self.role:
            edit.set_role(self.characters, self.role)
        if self.section:
            edit.gather(self.characters, self.section)
        return self.characters


class DescribeSection(Strict):
    action: Literal["section"]
    section: int
    role: Role | None = None
    script: Words | None = None
    calligrapher: Words | None = None

    def apply(self, edit: Edit, page: int) -> list[int]:
        edit.set_section(self.section, **self.model_dump(exclude={"action", "section"}, exclude_none=True))
        return []


class DescribePage(Strict):
    action: Literal["page"]
    script: Words | None = None
    direction: Direction | None = None

    def apply(self, edit: Edit, page: int) -> list[int]:
        if self.script is not None:
            edit.set_page(page, script=self.script)
        if self.direction:
            edit.set_direction(page, self.direction)
        return []


class AcceptReading(Strict):
    """The machine's reading becomes the text of each character that has none."""

    action: Literal["accept"]

    def apply(self, edit: Edit, page: int) -> list[int]:
        return edit.accept_reading(page)


class SetStamp(Strict):
    """Without a number it is a new stamp, and with only a number it is removed. What is left out stays."""

    action: Literal["stamp"]
    stamp: int | None = None
    box: Corners | None = None
    text: Words | None = None

    def apply(self, edit: Edit, page: int) -> list[int]:
        if self.stamp and (self.box or self.text is not None):
            edit.set_stamp(self.stamp, self.box, ... if self.text is None else self.text)
        elif self.stamp:
            edit.remove_stamp(self.stamp)
        elif self.box:
            edit.add_stamp(page, self.box, self.text)
        return []


Change = Annotated[
    Draw | Move | Reshape | Reorder | Describe | DescribeSection | DescribePage | AcceptReading | SetStamp,
    Field(discriminator="action"),
]
