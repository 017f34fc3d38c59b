"""What GitHub tells the bot: receiving deliveries, and starting and stopping jobs for them."""
