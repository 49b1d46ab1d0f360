"""campaign.db: everything that a campaign measured, as it arrived."""
