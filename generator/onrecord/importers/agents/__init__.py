"""Coding agents' usage logs. Each gives one row an attempt, and its calls for a rate card to price."""

from onrecord.importers.agents import claude_code, codex
from onrecord.importers.formats import Format

FORMATS: list[Format] = [claude_code.FORMAT, codex.FORMAT]
