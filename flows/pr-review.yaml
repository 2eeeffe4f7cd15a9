description: Review the current branch with parallel reviewers, a challenger and a judge
when_to_use: Before a branch is merged. It reads the commits that the project's checkout has and the base lacks, and changes nothing.
args:
  base:
    type: string
    description: "The branch or commit to compare with. Default: the repository's default branch"
  deep:
    type: bool
    default: false
    description: Five reviewers in place of three, who also read the callers
  max_findings: { type: int, default: 10, description: The most findings to report }
propose: auto
steps:
  diff:
    run: |
      git rev-parse --verify HEAD > /dev/null
      commit() { git rev-parse --verify --quiet --end-of-options "$1^{commit}" || true; }
      for name in "$BASE" "$(git symbolic-ref --quiet --short refs/remotes/origin/HEAD | cut -d/ -f2-)" main master; do
        [ -n "$name" ] || continue
        # A local branch may lag behind its remote one, and others' commits are not under review.
        tips=$(commit "$name"; case "$name" in HEAD*) ;; *) commit "refs/remotes/origin/$name" ;; esac)
        if [ -n "$tips$BASE" ]; then break; fi
      done
      if [ -z "$tips" ]; then echo "There is no branch or commit named ${BASE:-main}. Start again with another base." >&2; exit 1; fi
      fork=$(git merge-base HEAD $tips) || { echo "HEAD has no history in common with $name." >&2; exit 1; }
      if git diff --quiet "$fork" HEAD; then exit; fi
      branch=$(git for-each-ref --points-at=HEAD --format='%(refname:short)' refs/heads | sed '/^needs-you/d' | head -n 1)
      echo "Under review: ${branch:-HEAD} at $(git rev-parse --short HEAD), against $name."
      git log --no-color --max-count=50 --format='Commit: %s' "$fork..HEAD"
      changes() { git diff --no-color --no-ext-diff --stat=200 --patch "$fork" HEAD; }
      changes | head -c 200000
      if [ "$(changes | wc -c)" -gt 200000 ]; then echo; echo "[The diff is cut here. Read the other files.]"; fi
    env: { BASE: "{{ args.base }}" }
    repeatable: true
    # Only another argument would help, and no card can give that.
    on_fail: fail
    next:
      - { when: steps.diff.result == "", to: report }
      - { to: lenses }
  lenses:
    set:
      usual:
        - "correctness: wrong results, edge cases, races, and errors that are lost"
        - "security: untrusted input, access checks, leaked secrets, and lost data"
        - "tests: changed behaviour that no test covers, and tests that would pass on broken code"
      deep:
        - "performance: work or memory that grows faster than the input, and repeated queries"
        - "compatibility: callers, stored data, settings and docs that the change breaks"
      count: "{% if args.deep %}5{% else %}3{% endif %}"
  review:
    for_each: "steps.lenses.result.usual | concat: steps.lenses.result.deep | slice: 0, (steps.lenses.result.count | plus: 0)"
    parallel: 5
    prompt: |
      You are one of several reviewers of this change. Look only at {{ item }}.

      The change:

      {{ steps.diff.result | quote }}

      The workspace has the files with the change applied. If you may run commands, try out what you suspect.
      Read the code around each change{% if args.deep %}, and follow its callers and what it calls{% endif %}.
      Report only faults that this change brings in, and leave out matters of taste.

      Your result is a list in Markdown. For each finding give the file and line, the input or state that sets it
      off, and what goes wrong. If you find nothing, say so; that is a good result.
    permissions: read_only
  challenge:
    prompt: |
      You are the challenger. Reviewers have made claims about this change, and some are likely to be wrong.

      The change:

      {{ steps.diff.result | quote }}
      {% for review in steps.review.result %}
      A review:

      {{ review | quote }}
      {% endfor %}
      Try to refute each finding by reading the code: a guard elsewhere, an input that cannot occur, a test that
      covers it, or a fault that was there before. A finding that you cannot refute stands.
      Add no findings of your own.

      Your result lists each finding as refuted or standing, with the file and line that show it.
    context: fresh
    permissions: read_only
  judge:
    prompt: |
      You are the judge of a code review. Here are the change, the reviews, and an attempt to refute them.

      The change:

      {{ steps.diff.result | quote }}
      {% for review in steps.review.result %}
      A review:

      {{ review | quote }}
      {% endfor %}
      The attempt to refute them:

      {{ steps.challenge.result | quote }}

      Where they disagree, read the code and decide. Drop what was refuted, and merge findings that have one cause.
      Report at most {{ args.max_findings }}, the most serious first; none is a good result. Sum up in a sentence whether the change
      is fit to merge, and say so if the diff was cut and part of it went unread.
    context: fresh
    permissions: read_only
    output:
      type: object
      properties:
        summary: { type: string }
        findings:
          type: array
          items:
            type: object
            properties:
              severity: { enum: [high, medium, low] }
              where: { type: string, description: The file and line }
              problem: { type: string, description: What goes wrong and when }
              fix: { type: string }
            required: [severity, where, problem, fix]
      required: [summary, findings]
  report:
    run: cat
    stdin: |
      {{ steps.judge.result.summary | default: "Nothing to review: the checkout has no committed change that the base lacks." }}
      {%- for finding in steps.judge.result.findings limit: args.max_findings %}

      {{ forloop.index }}. {{ finding.where }} ({{ finding.severity }})
         {{ finding.problem }}
         Fix: {{ finding.fix }}
      {%- endfor %}
      {%- if steps.judge.result %}

      {{ steps.diff.result | split: "\n" | first }}
      {%- endif %}
    repeatable: true
    summary: "{{ steps.report.result }}"
