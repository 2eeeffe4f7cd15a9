description: Build and test a change, have a second agent review it, and merge it once you agree
when_to_use: For one feature or fix that can be built without you. It asks once, when the change is ready to merge.
args:
  task: { type: string, required: true, description: What to build }
  check: { type: string, description: "The test command. Default: found from the files" }
workspace: worktree
propose: auto
steps:
  implement:
    prompt: |
      Carry out this task, with its tests, and keep what is done already:

      {{ args.task | quote }}
      {% if steps.approve.result == "rework" %}
      A person sent your work back{% if steps.approve.note %} with this remark:

      {{ steps.approve.note | quote }}
      {% else %} with no remark. If you cannot tell why, ask.
      {% endif %}{% elsif steps.review.result contains "Must fix:" %}
      Another agent reviewed your work. Fix what it is right about:

      {{ steps.review.result | quote }}
      {% endif %}{% if steps.catch_up.error %}
      Bringing the branch up to date failed:

      {{ steps.catch_up.error | quote }}
      {% endif %}{% if steps.test.error %}
      The tests fail now. Fix the cause, and do not weaken them. This may be a fresh checkout: if packages are missing,
      install them as the project does. If the tests fail for a reason that is no part of this task, report a question.

      {{ steps.test.error | quote }}
      {% endif %}
      Nobody is watching, so where the task leaves a choice open, make the most usual one and mention it. Follow the
      project's conventions, correct the docs that your change makes wrong, and change nothing else. Do not commit or
      push: that is done for you. Run the tests yourself before you report. They are run again after your turn.{% if args.check %} The test command is:

      {{ args.check | quote }}{% endif %}

      Your result describes all of your change that is not merged yet, in Markdown that is short enough to read on a
      phone: what it does and why, and anything else that a person asked for on the way.
    max_runs: 6
  # Without this, the diff of a follow-up would repeat what is already merged.
  catch_up:
    if: steps.merge.result.status == "merged" or steps.watch.result.status == "merged"
    uses: update_branch
    on_fail: implement
    max_runs: 100000
  # Its result is the test command, or empty if there is none.
  test:
    run: |
      if [ -n "$CHECK" ]; then :
      elif grep -qs '"test" *:' package.json && ! grep -qs 'no test specified' package.json; then CHECK="npm test"
      elif grep -qs '^test *:' Makefile; then CHECK="make test"
      elif [ -f Cargo.toml ]; then CHECK="cargo test"
      elif [ -f go.mod ]; then CHECK="go test ./..."
      elif [ -f pytest.ini ] || grep -qs pytest pyproject.toml; then CHECK="python3 -m pytest"
      fi
      (eval "$CHECK") >&2
      printf '%s\n' "$CHECK"
    env: { CHECK: "{{ args.check }}" }
    repeatable: true
    on_fail: implement
    # The limits on the agents' steps bound every loop.
    max_runs: 100000
  work:
    uses: describe_work
    max_runs: 100000
  review:
    if: steps.merge.result.version != steps.work.result.version and steps.work.result.files > 0
    prompt: |
      Another agent made this change, and a person will decide from your review whether to merge it.

      The task:

      {{ args.task | quote }}
      {% if steps.approve.result == "rework" and steps.approve.note %}
      The person sent an earlier version back with this remark:

      {{ steps.approve.note | quote }}
      {% endif %}
      What its author says, which may be wrong:

      {{ steps.implement.result | quote }}

      The change:

      {{ steps.work.result.diff | quote }}

      The workspace has the files with the change applied. Read the code around it, and try out what you suspect. Look
      for wrong results, parts of the task that are missing, weakened tests, and changes that the task did not ask for.
      The person can also send the author messages, which you do not see. If the author reports such a request, review
      the change against it.

      Your result is a few short lines of Markdown: what you doubt, with the file and line, or "No doubts." If you are
      sure of something that the author should correct, however small, start with "Must fix:". The author then gets one
      chance to do so before the person looks, which saves them a second review.
    context: fresh
    permissions: read_only
    max_runs: 100000
    next:
      - { when: 'steps.review.result contains "Must fix:" and steps.review.runs == 1', to: implement }
      - { to: draft }
  draft:
    if: steps.approve.result != "merge"
    uses: pull_request
    with:
      title: "{{ steps.work.result.title }}"
      body: "{{ steps.implement.result }}"
      early: true
    # The draft is only a head start for the forge's checks. Whatever stops it is met again after the card.
    on_fail: approve
    max_runs: 100000
  approve:
    ready: true
    ask: |
      {%- if steps.merge.result.version != steps.work.result.version -%}
      {%- if steps.work.result.files > 0 -%}
      Ready to merge · +{{ steps.work.result.added }} −{{ steps.work.result.removed }} · {% if steps.test.result == "" %}no tests were found{% else %}tests pass on this code{% endif %}

      {% else -%}
      Nothing to merge: the agent changed no file

      {% endif -%}
      {{ steps.implement.result }}
      {% if steps.review.result %}
      **Review by a second agent**

      {{ steps.review.result }}
      {% endif %}{% else -%}
      The code has changed since it was approved. Merge it with this difference?

      {{ steps.fix.result }}

      ```diff
      {{ steps.merge.result.difference | replace: "```", "` ` `" }}
      ```
      {% endif %}
      {% if steps.test.result != "" and steps.work.result.files > 0 %}Tested with `{{ steps.test.result }}`. {% endif %}To send it back, add a remark and choose rework.
    options: [merge, rework]
    max_runs: 100000
    next:
      - { when: steps.approve.result == "merge", to: update }
      - { to: implement }
  update:
    uses: update_branch
    with: { after_prerequisites: true }
    on_fail: fix
    max_runs: 100000
    next:
      - { when: steps.update.result.pull_request == "closed", to: watch }
      - {
          when: steps.update.result.pull_request == "merged" and steps.work.result.pull_request != "merged",
          to: test,
        }
      - { to: retest }
  retest:
    if: steps.fix.runs > 0
    run: (eval "$CHECK") >&2
    env: { CHECK: "{{ steps.test.result }}" }
    repeatable: true
    on_fail: fix
    max_runs: 100000
  publish:
    uses: pull_request
    with:
      title: "{{ steps.work.result.title }}"
      body: "{{ steps.implement.result }}"
      draft: false
    max_runs: 100000
    next:
      - { when: steps.publish.result.number, to: watch }
      - { to: merge }
  watch:
    uses: watch_pull_request
    max_runs: 100000
    next:
      - { when: steps.watch.result.status == "ready", to: merge }
      - { when: steps.watch.result.status == "merged", to: end }
      - { when: steps.watch.result.status == "closed", to: fail }
      - { to: refresh }
    summary: "{% if steps.watch.result.status == 'closed' %}The pull request was closed without a merge.{% endif %}"
  refresh:
    uses: update_branch
    on_fail: fix
    max_runs: 100000
    next:
      - { when: steps.watch.result.status == "conflict", to: update }
      - { to: fix }
  merge:
    uses: merge
    with:
      check: "{{ steps.test.result }}"
      approved: "{{ steps.work.result.version }}"
    on_fail: fix
    max_runs: 100000
    next:
      - { when: steps.merge.result.status == "changed", to: work }
      - { to: end }
    summary: >-
      {% if steps.merge.result.status == "merged" %}Merged as {{ steps.merge.result.commit | slice: 0, 7 }}.
      {%- elsif steps.merge.result.status == "no_changes" %}There was nothing to merge.{% endif %}
  # A follow-up begins at the last agent step, which may be this one. Then there is no problem, only a message.
  fix:
    prompt: |
      {%- capture problem -%}
      {%- if steps.merge.error %}
      It could not be merged:

      {{ steps.merge.error | quote }}
      {% else %}{% if steps.watch.result.feedback and steps.watch.result.feedback != "" %}
      The latest news from its pull request, which you may have dealt with already:

      {{ steps.watch.result.feedback | quote }}
      {% if steps.refresh.error %}
      {{ steps.refresh.error | quote }}
      {% endif %}{% endif %}{% if steps.update.error %}
      Bringing the branch up to date failed:

      {{ steps.update.error | quote }}
      {% endif %}{% if steps.retest.error %}
      The tests fail:

      {{ steps.retest.error | quote }}
      {% endif %}{% endif %}
      {%- endcapture -%}
      {%- if problem == "" -%}
      Make the further change that a person asks for below, with its tests. Do not commit or push.

      Your result says in a sentence or two what you changed.
      {%- else -%}
      Your change is on its way to being merged, and needs a fix first.
      {{ problem }}
      The workspace now also has what others have merged. Read it, and make your change work together with theirs.
      Keep both. Where both sides added lines at one place, keep each side's lines together and unchanged. Extend your
      change to what they added only if the code would otherwise be wrong.

      Fix the cause, and do not weaken a test. Change nothing else, not even wording: any other edit needs a new
      approval from the person. Run the tests, but do not commit or push. After your turn, the branch is updated and
      checked again.

      If a check fails for a reason that is no part of your change, do not work around it: report a question. Do the
      same if a reviewer's request is unclear or wrong, or if the two changes contradict each other.

      Your result says in a sentence or two what you have changed since the person last approved, in this turn and in
      earlier ones, and why. Start with what needs their judgement.
      {%- endif %}
    # Every change that is merged in the meantime can bring a new conflict.
    max_runs: 20
    next:
      - { when: steps.merge.error, to: merge }
      - when: >-
          steps.update.error or steps.retest.error or
          (steps.watch.result.feedback and steps.watch.result.feedback != "")
        to: update
      - { to: implement }
