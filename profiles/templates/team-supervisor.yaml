description: Keeps a team to its objective and reviews the Lead
