kind: hypothesis
date: 2026-12-25
title: Importing 10 million rows stays under 2 GB
metric: memory
where: {id: tenfold-import}
arm: onrecord
at_most: 2000
