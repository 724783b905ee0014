"""The graphs as the LangGraph server offers them: confined to one folder and to the server's own models."""

from docjury.graphs.auto import build as build_auto
from docjury.graphs.direct import build as build_direct
from docjury.graphs.extract import build as build_extract
from docjury.graphs.mact import build as build_mact
from docjury.graphs.orca import build as build_orca
from docjury.graphs.vote import build as build_vote

auto = build_auto(confined=True)
orca = build_orca(confined=True)
mact = build_mact(confined=True)
direct = build_direct(confined=True)
vote = build_vote(confined=True)
extract = build_extract(confined=True)
