// Starts a run of every source that is not paused, and fails if Freshet refuses.
export async function main(baseUrl: string, token: string) {
  const response = await fetch(`${baseUrl.replace(/\/$/, "")}/api/v1/runs`, {
    method: "POST",
    headers: { Authorization: `Bearer ${token}` },
  });
  if (!response.ok) {
    throw new Error(`Freshet answered ${response.status}: ${await response.text()}`);
  }
  return await response.json();
}
