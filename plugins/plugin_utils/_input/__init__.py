"""What users type: taken as they plainly mean it, or refused with the nearest right spelling."""
