"""Raw short texts, beside BERTopic and Turftopic."""
