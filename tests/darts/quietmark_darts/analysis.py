from quietmark.core.analysis import Analysis, Answer
from quietmark.readers.tables.table import read_table
from quietmark.reports.page import Section, render_page
from quietmark_darts.measuring import predict_miss_mm
from quietmark_darts.options import Options


class Throws(Answer):
    miss_mm: list[float]

    def rows(self):
        return [{"miss_mm": round(miss, 1)} for miss in self.miss_mm]

    def remarks(self):
        return []

    def report(self):
        return render_page("Darts", "", [Section("Throws", rows=self.rows())], self.model)


def run(files, options, models):
    wobble = read_table(files[0], ["wobble"]).numbers("wobble")
    miss_mm = predict_miss_mm(models["darts"], wobble) + options.offset_mm
    return Throws(model=models["darts"].info, miss_mm=miss_mm.tolist())


ANALYSIS = Analysis(Options, run)
