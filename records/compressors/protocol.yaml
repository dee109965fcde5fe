kind: protocol
date: 2026-12-25
arms:
  zlib: {command: [python3, -I, examples/compress.py, zlib, "{id}"]}
  bz2: {command: [python3, -I, examples/compress.py, bz2, "{id}"]}
  lzma: {command: [python3, -I, examples/compress.py, lzma, "{id}"]}
tasks:
  [argparse, ast, base64, calendar, codecs, configparser, contextlib, csv, dataclasses, difflib, dis, doctest,
   enum, fractions, ftplib, functools, gettext, gzip, imaplib, inspect, ipaddress, mailbox, pdb, pickle,
   platform, pprint, random, shutil, smtplib, socket, statistics, subprocess, tarfile, tempfile, threading, typing]
held_equal: [python, source_bytes]
confounders: [machine_load]
family: 4
runner:
  order: random
  seed: compressors
  timeout: 1m
  pins: [examples/compress.py]
