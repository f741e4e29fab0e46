site_name: Lexiscope
strict: true
hooks: [scripts/mkdocs_cards.py]
theme:
  name: readthedocs
  highlightjs: false
nav:
  - Start: index.md
  - install.md
  - app.md
  - Tutorials:
      - tutorials/learners.md
      - tutorials/spanish.md
      - tutorials/stimuli.md
      - tutorials/classroom.md
      - tutorials/notebook.md
  - Compare:
      - comparing.md
      - word-choice.md
      - methods.md
      - report.md
      - queries.md
      - first-language.md
  - Rate:
      - rating.md
      - raters.md
  - For a reviewer:
      - checks.md
      - formulas.md
      - papers.md
      - andi.md
  - Look up:
      - glossary.md
      - inputs.md
      - transcripts.md
      - corpora.md
      - limits.md
      - encoder.md
      - speed.md
      - reference.md
      - contributing.md
