export default function BoardPage() {
  return <h1 className="sr-only">Board</h1>;
}
