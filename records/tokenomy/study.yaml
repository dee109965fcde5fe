kind: study
date: 2026-12-25
title: Does Tokenomy's routing save plan credits?
body: |
  Tokenomy sends each task to a model that it judges large enough. Its evaluation notes for version
  0.2.0-beta.1 report three tasks, run on 27 July 2026 with Tokenomy and with one fixed model. The figures
  here are theirs. The claim was written afterwards, and the page labels it so.

  Over those tasks the saving was [[tokenomy/h1.improvement.estimate]]. Three tasks are too few to say what it
  would be on others, as Tokenomy's authors also point out.
metrics:
  credits:
    {stat: sum, of: cost, unit: credits, better: lower, title: Plan credits,
     definition: "Estimated by Tokenomy from reported tokens, at OpenAI's Codex rates of 27 July 2026."}
  acceptance: {stat: rate, of: accepted, better: higher, title: Acceptance}
threats:
  - Each task ran once, and a model's output varies from run to run.
  - "Tokenomy's classifier was off, so its own cost is not counted."
  - The provider's cache could not be fully controlled.
