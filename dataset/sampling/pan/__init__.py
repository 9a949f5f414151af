"""The problems of PAN's cross-domain attribution tasks of 2018 and 2019 (Kestemont et al.) as instances."""
