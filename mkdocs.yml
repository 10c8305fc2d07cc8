site_name: propgrade
strict: true

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false  # the theme's fonts would come from another host
  features: [content.code.copy, navigation.footer, navigation.tabs, search.highlight]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
    - media: "(prefers-color-scheme: dark)"
      scheme: slate

extra_css: [site.css]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true

nav:
  - Start:
      - index.md
      - guides/install.md
      - tutorial.md
      - glossary.md
      - contributing.md
  - The course:
      - course/syllabus.md
      - course/notation.md
      - course/demos.md
  - Guides:
      - Teaching:
          - guides/instructors.md
          - guides/lms.md
          - guides/students-and-deadlines.md
          - guides/practice.md
          - guides/marking.md
          - guides/marking-team.md
          - guides/held-grades.md
          - guides/regrades.md
          - guides/class-report.md
          - guides/solutions.md
          - guides/versions.md
          - guides/updating.md
          - guides/gradescope.md
          - guides/cluster.md
      - Your own material:
          - guides/importing.md
          - guides/drafts.md
          - guides/nbgrader-courses.md
          - guides/authors.md
          - guides/exercise-kinds.md
          - guides/writing-demos.md
      - guides/tas.md
      - guides/students.md
  - Reference:
      - reference/commands.md
      - reference/course-yml.md
      - reference/files.md
      - reference/limits.md
      - reference/author-api.md
      - reference/audit.md
      - reference/differences.md
      - reference/mathematics.md
  - Explanation:
      - explanation/marks.md
      - explanation/partial-credit.md
      - explanation/checks.md
      - explanation/similarity.md
      - explanation/security.md
      - explanation/architecture.md
      - explanation/benchmarks.md
