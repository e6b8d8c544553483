description: Does one piece of work and returns it with proof
