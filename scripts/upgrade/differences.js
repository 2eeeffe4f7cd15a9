/** Where `now` lacks something that `before` has. It may have more. */
export function differences(now, before, path = "") {
  const isObject = (value) => typeof value === "object" && value !== null;
  if (isObject(now) && isObject(before))
    return Object.entries(before).flatMap(([key, value]) => differences(now[key], value, `${path}.${key}`));
  return now === before ? [] : [`${path}: ${JSON.stringify(before)} became ${JSON.stringify(now)}`];
}

export const isMatch = (value, fields) => differences(value, fields).length === 0;
