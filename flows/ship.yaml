description: Plan a change, build and test it once you approve, and open a pull request after your review
when_to_use: For one well-described feature or fix, where a person should agree to the plan and to the result.
args:
  task: { type: string, required: true, description: What to build }
  check: { type: string, description: "The test command. Default: found from the files" }
propose: auto
steps:
  plan:
    prompt: |
      Plan this task, and change nothing yet:

      {{ args.task | quote }}
      {% if steps.approve.result %}
      Your last plan was sent back{% if steps.approve.note %} with this remark:

      {{ steps.approve.note | quote }}
      {% else %} with no remark. Offer another approach, or ask what was wrong.
      {% endif %}{% endif %}
      Read the code that it touches, and the project's own conventions.
      Report a question only about what you cannot find out and would change the plan. Do not ask for approval: that
      comes next.

      Your result is the whole plan in Markdown, short enough to read on a phone: the approach, the files to change, the
      tests to add, and anything that is risky or left out.
    permissions: read_only
  approve:
    ask: |
      Build this plan? To send it back, add a remark and then choose rework.

      {{ steps.plan.result }}
    options: [approve, rework]
    next:
      - { when: steps.approve.result == "approve", to: implement }
      - { to: plan }
  implement:
    prompt: |
      The plan is approved, and you may now edit files. Carry it out for this task, with its tests, and keep what is
      done already:

      {{ args.task | quote }}

      The plan:

      {{ steps.plan.result | quote }}
      {% if steps.approve.note %}
      It was approved with this remark:

      {{ steps.approve.note | quote }}
      {% endif %}{% if steps.review.result == "rework" %}
      The reviewer sent your work back{% if steps.review.note %} with this remark:

      {{ steps.review.note | quote }}
      {% else %} with no remark. If you cannot tell why, ask.
      {% endif %}{% endif %}{% if steps.test.error %}
      The tests fail now. Fix the cause, and do not weaken them. This may be a fresh checkout: if packages are missing,
      install them as the project does. If the tests fail for a reason that is no part of this task, report a question.

      {{ steps.test.error | quote }}
      {% endif %}
      Follow the project's conventions, and change nothing that the task does not need. Do not commit or push: that is
      done for you. Run the tests yourself before you report. They are run again after your turn, and you get their
      output if they fail.{% if args.check %} The test command is:

      {{ args.check | quote }}{% endif %}

      Your result is the pull request's description in Markdown, for the whole change so far: what it does and why,
      and where it departs from the plan.
    max_runs: 5
  test:
    run: |
      if [ -n "$CHECK" ]; then :
      elif grep -qs '"test" *:' package.json && ! grep -qs 'no test specified' package.json; then CHECK="npm test"
      elif grep -qs '^test *:' Makefile; then CHECK="make test"
      elif [ -f Cargo.toml ]; then CHECK="cargo test"
      elif [ -f go.mod ]; then CHECK="go test ./..."
      elif [ -f pytest.ini ] || grep -qs pytest pyproject.toml; then CHECK="python3 -m pytest"
      else echo "No tests were run, since no test command was given or found."; exit
      fi
      (eval "$CHECK") >&2
      printf 'The tests pass: `%s`\n' "$CHECK"
    env: { CHECK: "{{ args.check }}" }
    on_fail: implement
    # The limit on `implement` bounds the loop.
    max_runs: 100000
  review:
    ask: |
      Open a pull request? To send the work back, add a remark and then choose rework.
      {% if steps.publish.result.status == "changed" %}
      The files had changed after the tests, so the tests were run again.
      {% endif %}
      {{ steps.test.result }}

      {{ steps.implement.result }}
    options: [ship, rework]
    max_runs: 100000
    next:
      - { when: steps.review.result == "ship", to: publish }
      - { to: implement }
  publish:
    uses: pull_request
    with:
      title: '{{ args.task | strip | split: "\n" | first | truncate: 72 }}'
      body: |
        {{ steps.implement.result }}

        {{ steps.test.result }}
      unchanged_since: test
    max_runs: 100000
    next:
      - { when: steps.publish.result.status == "changed", to: test }
      - { to: end }
    summary: "{{ steps.publish.result.url | default: steps.publish.result.message }}"
