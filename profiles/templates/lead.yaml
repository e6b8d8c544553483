description: Plans the work, briefs Peers and reviews what they return
