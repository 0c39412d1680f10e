def predict_miss_mm(model, wobble):
    return model.run("miss", wobble[:, None])[0].ravel().astype(float)
