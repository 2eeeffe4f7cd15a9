import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { Search, UserRound } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { causeNames, causes } from "@/server/engine/waits.ts";
import { setQuery } from "../client/address";
import { api } from "../client/api";
import { projectOptions, useProjects } from "../client/projects";
import { Button } from "../ui/button";
import { Input, isComposing, Select } from "../ui/field";
import { clearFilter, type Filter, isFiltered, SEARCH_LENGTH } from "./filter";

const TYPING_PAUSE_MS = 150;

/** A project that cannot be read takes only its own flows off the list. */
async function flowsIn(projects: string[]): Promise<string[]> {
  const lists = await Promise.allSettled(projects.map((project) => api.flows.list.query({ project })));
  return lists
    .flatMap((list) => (list.status === "fulfilled" ? list.value.items.map(({ name }) => name) : []))
    .sort();
}

export function FilterBar({ filter }: { filter: Filter }) {
  const projects = useProjects().data?.items ?? [];
  const names = projects.filter(({ id }) => id === (filter.project ?? id)).map(({ name }) => name);
  const { data: flows = [] } = useQuery({
    queryKey: ["flow names", names],
    queryFn: () => flowsIn(names),
    staleTime: 60_000,
  });

  return (
    <search className="flex flex-wrap items-center gap-1.5 px-3 pt-3 max-xl:border-b max-xl:pb-3 xl:px-4">
      <SearchField search={filter.search ?? ""} />
      {(projects.length > 1 || filter.project !== undefined) && (
        <Choice
          name="project"
          label="Project"
          value={filter.project?.toString()}
          choices={projectOptions(projects)}
        />
      )}
      <Choice name="flow" label="Flow" value={filter.flow} choices={flows.map((name) => [name, name])} />
      <Choice
        name="cause"
        label="Cause"
        value={filter.cause}
        choices={causeNames.map((cause) => [cause, causes[cause].label])}
      />
      <Button
        variant={filter.mine ? "primary" : "secondary"}
        className={clsx("min-h-8", !filter.mine && "font-normal text-muted shadow-none")}
        aria-pressed={filter.mine ?? false}
        onClick={() => setQuery({ mine: filter.mine ? "" : "1" })}
      >
        <UserRound />
        Mine
      </Button>
      {isFiltered(filter) && (
        <Button variant="ghost" onClick={clearFilter}>
          Clear
        </Button>
      )}
    </search>
  );
}

type ChoiceProps = {
  name: string;
  label: string;
  value?: string;
  choices: (readonly [value: string, label: string])[];
};

function Choice({ name, label, value = "", choices }: ChoiceProps) {
  const known = !value || choices.some(([each]) => each === value);
  return (
    <Select
      options={known ? choices : [value, ...choices]}
      aria-label={label}
      className={clsx("w-32 max-md:grow", !value && "*:text-muted")}
      value={value}
      onChange={({ target }) => setQuery({ [name]: target.value })}
    >
      <option value="">All {name}s</option>
    </Select>
  );
}

function SearchField({ search }: { search: string }) {
  const field = useRef<HTMLInputElement>(null);
  const pause = useRef<number>(undefined);
  const [text, setText] = useState(search);
  useEffect(() => {
    // While someone types, the address lags behind the field.
    if (document.activeElement !== field.current) setText(search);
  }, [search]);
  useEffect(() => () => clearTimeout(pause.current), []);

  return (
    <div className="relative w-full md:w-64">
      <Search className="pointer-events-none absolute top-1/2 left-2.5 size-3.5 -translate-y-1/2 text-muted" />
      <Input
        ref={field}
        type="search"
        aria-label="Search"
        placeholder="Search"
        className="pl-8"
        maxLength={SEARCH_LENGTH}
        value={text}
        onChange={({ target: { value } }) => {
          setText(value);
          clearTimeout(pause.current);
          pause.current = window.setTimeout(() => setQuery({ q: value }), TYPING_PAUSE_MS);
        }}
        onKeyDown={(event) => {
          if (["Enter", "Escape"].includes(event.key) && !isComposing(event)) event.currentTarget.blur();
        }}
      />
    </div>
  );
}
