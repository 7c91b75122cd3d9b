# The site that scripts/docs builds. Its pages have the same paths as in the repository.
site_name: Tarsus
docs_dir: pages
site_dir: ../../build/site
strict: true
use_directory_urls: false
hooks: [gather.py]
validation: { anchors: warn }
theme:
  name: material
  custom_dir: theme
  font: false
  palette: { primary: blue grey, accent: amber }
  features: [navigation.sections, content.code.copy]
markdown_extensions:
  - tables
  - pymdownx.superfences
  - toc: { permalink: true }
plugins:
  - mkdocstrings:
      handlers:
        python:
          paths: [../../python]
          options:
            heading_level: 2
            show_root_heading: true
            show_source: false
            show_signature_annotations: true
            separate_signature: true
            show_if_no_docstring: true
            inherited_members: true
            filters: public
            docstring_style: null
not_in_nav: |
  *.md
nav:
  - Getting started: [README.md, docs/installing.md, docs/studio.md, docs/glossary.md]
  - Characters:
      - docs/characters.md
      - docs/graphs.md
      - docs/locomotion.md
      - docs/gameplay.md
      - docs/motion-matching.md
      - docs/springs.md
      - docs/poses.md
      - docs/c.md
  - Files: [docs/compression.md, docs/sources.md, docs/converting.md, docs/retargeting.md]
  - The web and AR: [web/README.md, docs/packing.md, docs/three.md, docs/ar.md, docs/ar-web.md]
  - Robots:
      - docs/robots.md
      - docs/robot-files.md
      - docs/two-joint-legs.md
      - docs/moves.md
      - docs/collision.md
      - docs/servos.md
      - docs/microcontrollers.md
      - docs/robots-reference.md
      - examples/hexapod/README.md
  - Research: [docs/python.md, docs/research.md, docs/retargeting-robots.md]
  - Reference:
      - C++: reference/cpp/namespacetarsus.html
      - C: reference/c/tarsus_8h.html
      - TypeScript: reference/typescript/index.html
      - Python: reference/python.md
      - docs/cli.md
      - docs/options.md
      - docs/format.md
      - docs/math.md
      - docs/benchmarks.md
  - The project: [CHANGELOG.md, CONTRIBUTING.md, docs/architecture.md]
