description: Fix the code until a command passes, then have a fresh auditor look for weakened tests
when_to_use: When tests, a type check or a linter fail, and one shell command shows it.
args:
  check: { type: string, required: true, description: "The shell command that must pass, such as npm test" }
  rounds: { type: int, default: 5, description: Tries at a fix before a person is asked }
propose: auto
steps:
  start:
    # Outside git there is no commit, and the auditor goes without a diff.
    run: git rev-parse --verify --quiet HEAD 2>/dev/null || true
    repeatable: true
  check:
    run: |
      (eval "$CHECK") >&2
      echo "The check passes$UNTOUCHED."
    env:
      CHECK: "{{ args.check }}"
      UNTOUCHED: >-
        {% if steps.fix.runs == 0 and steps.start.result != "" %} already at commit {{ steps.start.result | slice: 0, 7 }},
        so nothing was fixed. If it fails for you, commit your changes and start again{% endif %}
    summary: "{{ steps.check.result }}"
    on_fail: fix
    # The limit on `fix` bounds the loop.
    max_runs: 100000
    next:
      - { when: steps.fix.runs == 0, to: end }
      - { to: changes }
  fix:
    prompt: |
      Make this command pass by fixing what is wrong in the code:

      {{ args.check | quote }}
      {% if steps.check.error %}
      It fails now:

      {{ steps.check.error | quote }}
      {% else %}
      It passes now, but an auditor found that the checks were weakened to get there:

      {{ steps.audit.result.reason | quote }}

      Restore them, and fix the real fault.
      {% endif %}{% if steps.fix.result %}
      Your last result, whose warnings you should carry over:

      {{ steps.fix.result | quote }}
      {% endif %}
      Find the cause before you edit, and keep the change small. Do not delete, skip or loosen a test, silence a
      check, or special-case the tests' inputs. If a test is itself wrong, report a question. This may be a fresh
      checkout: if packages are missing, install them as the project does, and change no code to do without them.

      Run the command yourself until it passes. It is run again after your turn, and you get its output if it fails.

      Your result is shown to the person, in a few sentences: the cause and the fix, for all rounds so far, and
      anything else that they should know, such as another fault that you noticed.
    max_runs: "{{ args.rounds }}"
    next: check
  changes:
    run: |
      if [ -z "$START" ]; then echo "There is no diff outside git. Read the tests themselves."; exit; fi
      # An index of its own takes in new files, and leaves the real one alone.
      scratch=$(mktemp -d); trap 'rm -r "$scratch"' EXIT
      export GIT_INDEX_FILE="$scratch/index"
      git read-tree HEAD
      git add --all
      git diff --cached --no-color --no-ext-diff --stat=200 --patch "$START" > "$scratch/diff"
      head -c 200000 "$scratch/diff"
      if [ "$(wc -c < "$scratch/diff")" -gt 200000 ]; then echo; echo "[The diff is cut here. Read the other files.]"; fi
    env: { START: "{{ steps.start.result }}" }
    repeatable: true
    max_runs: 100000
  audit:
    prompt: |
      You are the auditor. Someone else changed this project until a command passed. Decide whether they fixed the
      code, or weakened what checks it. The command:

      {{ args.check | quote }}

      Their changes:

      {{ steps.changes.result | quote }}

      Look for tests that were deleted or skipped, assertions that were loosened, expected values that were changed
      to match a wrong result, code that special-cases the tests' inputs, swallowed errors, and settings or comments
      that turn a check off. A changed test is fine if it checks as much as before. Do not judge style.
      The command is known to pass, so you need not run it.

      Set `weakened` to true only for something that you can point to, and give its file and line in `reason`.
      Otherwise say in `reason` what the fix was.
    context: fresh
    permissions: read_only
    output:
      type: object
      properties: { weakened: { type: boolean }, reason: { type: string, minLength: 1 } }
      required: [weakened, reason]
    summary: "{% if steps.audit.result.weakened %}Checks were weakened{% else %}Green{% endif %}: {{ steps.audit.result.reason }}"
    max_runs: 100000
    next:
      - { when: steps.audit.result.weakened, to: fix }
      - { to: report }
  report:
    run: cat
    stdin: |
      The check passes after {{ steps.fix.runs }} {% if steps.fix.runs == 1 %}fix{% else %}fixes{% endif %}, and the auditor found no weakened test.

      The fixer: {{ steps.fix.result }}

      The auditor: {{ steps.audit.result.reason }}
    summary: "Green: {{ steps.fix.result }}"
    repeatable: true
