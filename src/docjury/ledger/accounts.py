"""Which bank accounts an issuer is known to have: those of its first document, and those that a person accepted.

Seeing an account again adds nothing to that, and neither does deleting the documents that it was held against.
"""

import json
from collections.abc import Collection, Iterable
from typing import Literal

from pydantic import BaseModel

from docjury.ledger.groups import Run
from docjury.ledger.identities import ACCOUNT, Facts, digest
from docjury.ledger.vault import Vault

Standing = Literal["first", "accepted", "kept", "follows", "held"]
"""`kept` stands in for a first or an accepted one whose document is gone. Only those three make an account known."""
_VOUCHING = ("first", "accepted", "kept")
_VOUCHES = f"standing IN {_VOUCHING}"
_AMONG = "IN (SELECT value FROM json_each(?))"
_MOST_SHOWN = 10
_DATE_AT, _UNDATED = 40, "9999".ljust(10)
TABLES = {
    "accounts": f"""(
            document INTEGER, issuer TEXT, account TEXT, rank TEXT, standing TEXT, iban BLOB,
            PRIMARY KEY (document, issuer, account)
        );
        CREATE INDEX by_issuer ON accounts (issuer, rank);
        CREATE INDEX by_account ON accounts (issuer, account, standing);
        CREATE INDEX vouching ON accounts (issuer, account) WHERE {_VOUCHES}""",
}


def account_rank(turn: int, visit: int, date: str | None, rank: str) -> str:
    """Among the documents of one command, an issuer's first is that with the first date."""
    return f"{turn:020}{visit:020}{_UNDATED if date is None else date[:10]:10}{rank}"


class NewAccount(BaseModel):
    iban: str
    known: list[str]
    """The issuer's others."""


class Accounts:
    def __init__(self, run: Run) -> None:
        self._run = run

    def _standings(self, document: int) -> dict[tuple[str, str], tuple[Standing, str]]:
        rows = self._run("SELECT issuer, account, standing, rank FROM accounts WHERE document = ?", document)
        return {(issuer, account): (standing, rank) for issuer, account, standing, rank in rows}

    def _hand_on(self, issuer: str, account: str) -> None:
        self._run(
            "UPDATE accounts SET standing = 'kept' WHERE rowid = "
            "(SELECT rowid FROM accounts WHERE issuer = ? AND account = ? AND standing = 'follows' LIMIT 1)",
            *(issuer, account),
        )

    def remove(self, document: int, staying: Collection[tuple[str, str]] = ()) -> None:
        """What only this document vouched for stays known, if others have it too."""
        old = self._standings(document)
        self._run("DELETE FROM accounts WHERE document = ?", document)
        for pair, (standing, _) in old.items():
            if standing in _VOUCHING and pair not in staying:
                self._hand_on(*pair)

    def erase(self, document: int) -> None:
        """Its accounts stay as hashes. Without its date it cannot be shown to be the first, so that is `kept`."""
        self._run(
            "UPDATE accounts SET iban = '', rank = substr(rank, 1, ?) || ? || substr(rank, ?), "
            "standing = CASE standing WHEN 'first' THEN 'kept' ELSE standing END WHERE document = ?",
            *(_DATE_AT, _UNDATED, _DATE_AT + len(_UNDATED) + 1, document),
        )

    def _vouched(
        self, issuers: Iterable[str], document: int, rank: str, accounts: Iterable[str] = ()
    ) -> list[str | bytes]:
        which = json.dumps(list(accounts))
        rows = self._run(
            f"SELECT iban FROM accounts INDEXED BY vouching WHERE {_VOUCHES} AND issuer {_AMONG} "
            f"{f'AND account {_AMONG}' if accounts else 'AND ? IS NOT NULL'} "
            "AND document != ? AND (standing != 'first' OR rank < ?) LIMIT ?",
            *(json.dumps(list(issuers)), which, document, rank, _MOST_SHOWN),
        )
        return [iban for (iban,) in rows]

    def _has_history(self, issuers: Iterable[str], document: int, rank: str) -> bool:
        query = "SELECT 1 FROM accounts WHERE issuer = ? AND rank < ? AND document != ? LIMIT 1"
        return any(self._run(query, issuer, rank, document) for issuer in issuers)

    def _began_with(self, issuer: Iterable[str], others: Iterable[str]) -> bool:
        """Whether the earliest document under one key has one of the others too, so that they mean one issuer.

        A later one cannot join two issuers, as by printing one's name with the other's tax number.
        """
        query = "SELECT rank, document FROM accounts WHERE issuer = ? ORDER BY rank LIMIT 1"
        _, earliest = min((row for key in issuer for row in self._run(query, key)), default=("", None))
        query = f"SELECT 1 FROM accounts WHERE document = ? AND issuer {_AMONG} LIMIT 1"
        return bool(self._run(query, earliest, json.dumps(list(others))))

    def enter(
        self, document: int, rank: str, facts: Facts, accepted: Collection[str], vault: Vault
    ) -> tuple[list[NewAccount], set[str]]:
        """Gives its accounts that are new, accepted or not, and the issuers whose other documents that may touch."""
        old, new = self._standings(document), []
        rows: dict[tuple[str, str], tuple[Standing, str]] = {}

        def standing_with(issuer: str, account: str) -> Standing:
            before, _ = old.get((vault.stored(issuer), vault.stored(account)), ("", ""))
            if before == "kept":
                return "kept"
            if self._vouched(vault.sought([issuer]), document, rank, vault.sought([account])):
                return "follows"
            was_new = before in ("held", "accepted")
            return "held" if was_new or self._has_history(vault.sought([issuer]), document, rank) else "first"

        for iban in facts.accounts:
            account = ACCOUNT + digest(iban)
            own = {issuer: standing_with(issuer, account) for issuer in facts.issuers}
            knowing = vault.sought(issuer for issuer in own if own[issuer] in ("follows", "kept"))
            for issuer in own if knowing else ():
                if own[issuer] == "held" and self._began_with(vault.sought([issuer]), knowing):
                    own[issuer] = "follows"
            if iban in accepted or "held" in own.values():
                own = dict.fromkeys(own, "accepted" if iban in accepted else "held")
                known = map(vault.opened, self._vouched(vault.sought(facts.issuers), document, rank))
                new.append(NewAccount(iban=iban, known=sorted({one for one in known if one and one != iban})))
            rows |= {(vault.stored(one), vault.stored(account)): (own[one], iban) for one in own}
        now = {pair: (standing, rank) for pair, (standing, _) in rows.items()}
        if now == old:
            return new, set()
        self.remove(document, staying=now)
        differing = {pair[0] for pair, (standing, _) in old.items() ^ now.items() if standing in _VOUCHING}
        near = {*differing, *vault.sought(facts.issuers)} if differing else set()
        touched = {one for one in near if self._run("SELECT 1 FROM accounts WHERE issuer = ? LIMIT 1", one)}
        for pair, (standing, iban) in rows.items():
            self._run(
                "INSERT INTO accounts VALUES (?, ?, ?, ?, ?, ?)",
                document,
                *pair,
                rank,
                standing,
                vault.packed(iban),
            )
        return new, touched
