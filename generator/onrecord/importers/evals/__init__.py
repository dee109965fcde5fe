from onrecord.importers.formats import Format

FORMATS: list[Format] = []
