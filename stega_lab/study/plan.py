"""What a study writes, and how much of it."""

from dataclasses import dataclass, replace

from stega_core.story.profiles import PROFILES, Profile, profile_named


@dataclass(frozen=True)
class Condition:
    """One point on the paper's curves."""

    coder: str
    setting: float | None
    """The temperature for arithmetic coding. For the others, the threshold, if any."""

    @property
    def name(self) -> str:
        return self.coder if self.setting is None else f"{self.coder}-{self.setting}"

    @property
    def profile(self) -> Profile:
        if self.coder == "ac" and self.setting:
            return replace(PROFILES["paper"], temperature=self.setting)
        return profile_named(self.name.replace("-", ":"))


@dataclass(frozen=True)
class Plan:
    curve_stories: int = 300
    shipped_stories: int = 1000
    corpus_stories: int = 600
    """Ordinary stories, on other prompts, that the n-gram model learns from."""
    words: int = 100
    thresholds: tuple[float, ...] = (0.5, 1.0, 2.0)
    temperatures: tuple[float, ...] = (0.4, 0.6, 0.8, 1.1, 1.6)

    @property
    def conditions(self) -> list[Condition]:
        trees = [Condition(c, t) for c in ("flc", "vlc") for t in (*self.thresholds, None)]
        points = [*trees, *(Condition("ac", t) for t in self.temperatures)]
        return points if self.curve_stories else []

    @property
    def stories(self) -> int:
        curves = (len(self.conditions) + 1) * self.curve_stories
        return curves + self.corpus_stories + 3 * self.shipped_stories


def shipped_only(stories: int) -> Plan:
    """With none of the paper's curves."""
    return Plan(0, stories, corpus_stories=stories // 2, words=60)


QUICK = Plan(40, 30, 60, words=50, thresholds=(1.0,), temperatures=(0.4, 0.8, 1.6))
