"""What pages show that takes more than a template to arrange. All of it comes from the companion."""

import json
import shlex
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from onrecord.companion.bundle import StudyData
from onrecord.companion.readings import unknowns
from onrecord.companion.references import verdict_text
from onrecord.digests import digest_of, short
from onrecord.figures import count
from onrecord.records.fields import end_of
from onrecord.records.study import VERDICTS
from onrecord.site.paths import folder_of, page_path
from onrecord.verdicts.results import ClaimResult

MEASURED_AT_FROM = {
    "runner": "when the runner began",
    "date_option": "the day that the authors gave",
    "file_content": "as the file states",
    "file_modified": "when the file was last changed",
    "import_time": "when it was imported",
}


@dataclass(frozen=True)
class Event:
    time: str
    text: str
    commit: str | None = None


@dataclass(frozen=True)
class FeedEntry:
    id: str
    title: str
    summary: str
    updated: str
    page: str


def is_negative(claim: ClaimResult) -> bool:
    """Anything but a plain success or a plain wait, a success that replaced another verdict included."""
    replaced = any(earlier.verdict not in ("supported", "not_measured") for earlier in claim.superseded)
    return replaced or claim.verdict not in ("supported", "not_measured")


def tally(claims: Iterable[ClaimResult]) -> list[tuple[ClaimResult, int]]:
    """One claim of each verdict and registration, with how many are like it."""
    ordered = sorted(claims, key=lambda claim: (VERDICTS.index(claim.verdict), verdict_text(claim)))
    numbers = Counter(map(verdict_text, ordered))
    return [
        (claim, numbers[text]) for text, claim in {verdict_text(claim): claim for claim in ordered}.items()
    ]


def baseline_summary(study: StudyData) -> str:
    known, gaps = (
        sum(one.is_known for one in study.series.values()),
        len(unknowns(study.series, study.verdicts)),
    )
    parts = (
        [f"{count(known, 'dated measurement')} {'is' if known == 1 else 'are'} on record"] if known else []
    )
    parts += [f"{count(gaps, 'figure')} {'is' if gaps == 1 else 'are'} unknown"] if gaps else []
    return ", and ".join(parts) + "." if parts else ""


def related_ids(study: StudyData, claim: ClaimResult) -> list[str]:
    """The records that make up a claim's history."""
    own = {claim.id, *claim.runs}
    revisions = [item.id for item in study.verdicts.revisions if (item.of or "").partition("/")[0] in own]
    ids = [
        "study",
        claim.protocol,
        claim.id,
        *claim.runs,
        *revisions,
        *(change.revision for change in claim.amendments),
    ]
    return [record_id for record_id in dict.fromkeys(ids) if record_id in study.sealed]


def timeline(study: StudyData, claim: ClaimResult) -> list[Event]:
    effects = {
        item.id: " ".join(filter(None, (item.effect, item.reason))) for item in study.verdicts.revisions
    }
    runs, events = {run.id: run for run in study.verdicts.runs}, []
    for record_id in sorted(related_ids(study, claim), key=study.positions.__getitem__):
        seal = study.sealed[record_id].seal
        if run := runs.get(record_id):
            events.append(
                Event(
                    run.measured_at,
                    f"The results in {run.id} were measured ({MEASURED_AT_FROM[run.measured_at_from]}).",
                )
            )
        name = (
            "The study"
            if record_id == "study"
            else "The protocol"
            if record_id == "protocol"
            else f"The {seal.kind or 'record'} {record_id}"
        )
        if record_id not in study.provenance.drafts:
            events.append(
                Event(
                    seal.sealed_at,
                    f"{name} was sealed. {effects.get(record_id, '')}".strip(),
                    study.commits.get(record_id),
                )
            )
    events += [
        Event(item.time, f"{item.authority} timestamped the study's seals.")
        for item in study.provenance.witnesses
    ]
    return sorted(events, key=lambda event: end_of(event.time))


def last_sealed(study: StudyData, ids: Iterable[str] | None = None) -> str:
    return max(study.sealed[record_id].seal.sealed_at for record_id in ids or study.sealed)


def feed_entries(studies: Iterable[StudyData]) -> list[FeedEntry]:
    entries = []
    for study in studies:
        for claim in study.verdicts.claims:
            # A new verdict is a new entry, so that a reader is told of it.
            state = short(digest_of([study.sealed[claim.id].seal_digest, verdict_text(claim), claim.look]))
            title, updated = (
                f"{claim.title}: {verdict_text(claim)}",
                last_sealed(study, related_ids(study, claim)),
            )
            summary = " ".join([claim.reason, *(caveat.text for caveat in claim.caveats)])
            entries.append(
                FeedEntry(
                    f"{study.id}:{claim.id}:{state}", title, summary, updated, page_path(study.id, claim.id)
                )
            )
        for revision in study.verdicts.revisions:
            sealed, title = study.sealed[revision.id], f"{study.verdicts.title}: {revision.effect}"
            name, summary = (
                f"{study.id}:{revision.id}:{short(sealed.seal_digest)}",
                revision.reason or revision.effect,
            )
            entries.append(FeedEntry(name, title, summary, sealed.seal.sealed_at, page_path(study.id)))
    return sorted(entries, key=lambda entry: entry.updated, reverse=True)


def curl_line(study: StudyData, site_url: str | None) -> str:
    folder = shlex.quote(f"{site_url}data/{study.id}") if site_url else f'"$SITE"/data/{study.id}'
    return f"curl -fsS -O {folder}/baseline.json -O {folder}/baseline.json.sha256 && sha256sum -c baseline.json.sha256"


def dataset(study: StudyData, site_url: str | None) -> str:
    """schema.org metadata, safe to put inside a script element."""
    root, verdicts = site_url or "../../", study.verdicts
    described: dict[str, Any] = {
        "@context": "https://schema.org",
        "@type": "Dataset",
        "name": verdicts.title,
        "description": f"Sealed measurement records and the verdicts computed from them. {verdicts.summary}",
        "identifier": verdicts.inputs,
        "url": root + folder_of(page_path(study.id)),
        "dateCreated": verdicts.date,
        "dateModified": last_sealed(study),
        "variableMeasured": [metric.title for metric in verdicts.metrics],
        "distribution": [
            {"@type": "DataDownload", "encodingFormat": kind, "contentUrl": f"{root}data/{study.id}/{path}"}
            for path, kind in (
                *((f"{name}.json", "application/json") for name in ("baseline", "verdicts", "records")),
                *((run.table, "text/csv") for run in verdicts.runs if run.table),
            )
        ],
    }
    return json.dumps(described).replace("<", "\\u003c").replace(">", "\\u003e").replace("&", "\\u0026")
