"""Groups, and what their admins and members do to them."""

from bot.sandbox import wire
from bot.sandbox.errors import NotPossible
from bot.sandbox.state import Chat, Json, Member, Message, User
from bot.sandbox.world import World

_SUPERGROUP_BASE = -1_002_000_000_000
_GROUP_BASE = -4_000_000_000


class Group(Chat):
    """Each change is made by the group's owner, unless `by` names someone else."""

    def __init__(self, world: World, title: str, owner: User, *, basic: bool, forum: bool) -> None:
        self._world = world
        self._number = len(world.groups) + 1
        self.owner = owner
        super().__init__(
            id=(_GROUP_BASE if basic else _SUPERGROUP_BASE) - self._number,
            kind="group" if basic else "supergroup",
            title=title,
            members={owner: Member("creator")},
            forum=forum,
        )

    def add(self, user: User, *, by: User | None = None) -> None:
        self._set(user, Member("member"), by or self.owner)

    def promote(self, user: User, *, can_delete: bool = True) -> None:
        self._set(user, Member("administrator", can_delete=can_delete), self.owner)

    def restrict(self, user: User, *, is_member: bool = True, can_send: bool = False) -> None:
        self._set(user, Member("restricted", is_member=is_member, can_send=can_send), self.owner)

    def leave(self, user: User) -> None:
        self._set(user, Member("left"), user)

    def kick(self, user: User) -> None:
        self._set(user, Member("kicked"), self.owner)

    def add_topic(self, name: str) -> Message:
        """Open a topic. It is known by its first message, whose id is its thread id."""
        if not self.forum:
            raise NotPossible("This group has no topics.")
        with self._world.changing():
            return self._world.open_topic(self, self.owner, name)

    def upgrade(self, *, announce: bool = True) -> None:
        """Become a supergroup. Unannounced, bots learn the new id only by using the old one."""
        if self.kind != "group":
            raise NotPossible("This is a supergroup already.")
        with self._world.changing():
            new_id = _SUPERGROUP_BASE - self._number
            if announce:
                self._service(self.owner, {"migrate_to_chat_id": new_id})
            self.old_id, self.id, self.kind = self.id, new_id, "supergroup"
            self.old_messages = len(self.history)
            for message in self.history:
                message.stranded = True
            if announce:
                self._service(self.owner, {"migrate_from_chat_id": self.old_id})

    def _set(self, user: User, new: Member, by: User) -> None:
        with self._world.changing():
            old = self.member(user)
            self.members[user] = new
            self._world.member_changed(self, user, old, new, by)
            if new.present and not old.present:
                self._service(by, {"new_chat_members": [wire.user(user)]})
            elif old.present and not new.present:
                self._service(by, {"left_chat_member": wire.user(user)})

    def _service(self, by: User, event: Json) -> None:
        self._world.post(Message(self, by, service=event))
