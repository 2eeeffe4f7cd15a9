description: Take finished work to merged, and fix conflicts, failed checks and review comments on the way
when_to_use: For an open pull request, by its number. Merge and Open pull request on an ended card also start it.
args:
  pull_request: { type: int, description: The number of an open pull request }
  check: { type: string, description: "The test command. Default: found from the files" }
  merge: { type: bool, default: true, description: "Merge without asking, unless the code has to change" }
workspace: worktree
propose: auto
steps:
  check_out:
    if: args.pull_request
    uses: check_out_pull_request
    with: { number: "{{ args.pull_request }}" }
  find_check:
    run: |
      if [ -n "$CHECK" ]; then :
      elif grep -qs '"test" *:' package.json && ! grep -qs 'no test specified' package.json; then CHECK="npm test"
      elif grep -qs '^test *:' Makefile; then CHECK="make test"
      elif [ -f Cargo.toml ]; then CHECK="cargo test"
      elif [ -f go.mod ]; then CHECK="go test ./..."
      elif [ -f pytest.ini ] || grep -qs pytest pyproject.toml; then CHECK="python3 -m pytest"
      fi
      printf '%s\n' "$CHECK"
    env: { CHECK: "{{ args.check }}" }
    repeatable: true
  # Without this, the diff of a follow-up would repeat what is already merged.
  catch_up:
    if: steps.merge.result.status == "merged" or steps.watch.result.status == "merged"
    uses: update_branch
    on_fail: fix
    max_runs: 100000
  # Starting this flow approves the work as it is the first time.
  work:
    uses: describe_work
    # The limits on the agents' steps bound every loop.
    max_runs: 100000
    next:
      - { when: steps.work.runs == 1, to: update }
      - { to: approve }
  approve:
    ask: |
      {%- if steps.merge.result.version == steps.work.result.version -%}
      The code has changed since it was approved. Merge it with this difference?

      {{ steps.fix.result }}

      ```diff
      {{ steps.merge.result.difference | replace: "```", "` ` `" }}
      ```
      {%- else -%}
      Ready to merge · +{{ steps.work.result.added }} −{{ steps.work.result.removed }}
      {%- endif %}

      To send it back, add a remark and choose rework.
    options: [merge, rework]
    max_runs: 100000
    next:
      - { when: steps.approve.result == "merge", to: update }
      - { to: rework }
  rework:
    prompt: |
      A person sent your change back instead of merging it{% if steps.approve.note %}, with this remark:

      {{ steps.approve.note | quote }}
      {% else %}, with no remark. If you cannot tell why, ask.
      {% endif %}
      Make that change and no other, and run the tests. Do not commit or push.

      Your result says in a sentence or two what you changed.
    max_runs: 5
    next: work
  update:
    uses: update_branch
    with: { after_prerequisites: true }
    on_fail: fix
    max_runs: 100000
    next:
      - { when: steps.update.result.pull_request == "closed", to: watch }
      - {
          when: steps.update.result.pull_request == "merged" and steps.work.result.pull_request != "merged",
          to: work,
        }
      - { to: retest }
  retest:
    if: steps.fix.runs > 0
    run: (eval "$CHECK") >&2
    env: { CHECK: "{{ steps.find_check.result }}" }
    repeatable: true
    on_fail: fix
    max_runs: 100000
  publish:
    uses: pull_request
    with:
      title: "{{ steps.work.result.title }}"
      draft: false
    max_runs: 100000
    next:
      - { when: steps.publish.result.number, to: watch }
      - { when: args.merge or steps.approve.runs > 0, to: merge }
      - { to: work }
  watch:
    uses: watch_pull_request
    max_runs: 100000
    next:
      - {
          when: steps.watch.result.status == "ready" and args.merge == false and steps.approve.runs == 0,
          to: work,
        }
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
      check: "{{ steps.find_check.result }}"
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
      {% endif %}{% endif %}{% if steps.update.error or steps.catch_up.error %}
      Bringing the branch up to date failed:

      {{ steps.update.error | default: steps.catch_up.error | quote }}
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
      - { to: catch_up }
